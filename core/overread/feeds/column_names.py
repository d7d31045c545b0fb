"""The names that vendors and departments give to the columns of a feed."""

import re
from dataclasses import dataclass
from typing import Literal

from overread.tables.vocabulary import FACT_COLUMNS, JOIN_COLUMNS, PATIENT_COLUMNS
from overread_models.card import name_key

Role = Literal["flag", "score", "either", "bare", "truth", "other"]
Tiers = tuple[frozenset[str], ...]


def _tiers(*tiers: str) -> Tiers:
    return tuple(frozenset(map(name_key, tier.split())) for tier in tiers)


NAMES: dict[str, Tiers] = {
    "accession": _tiers(
        " ".join(JOIN_COLUMNS["accession"])
        + " accnr accnumber accn studyaccession studyaccessionnumber examaccession risaccession "
        "zugangsnummer accessionnbr accnbr acsn ndaccession numérodaccession numeroaccession "
        "númerodeacceso numerodeacceso accessienummer",
        "studyinstanceuid studyuid studyiuid",
        "studyid examid examnumber examno studynumber studyno caseid casenumber fillerordernumber",
        "orderid ordernumber orderno untersuchungsnummer auftragsnummer",
        " ".join(JOIN_COLUMNS["file"] - {"id"}),
        "sopinstanceuid seriesinstanceuid uid",
        "study exam case id",
    ),
    "study_date": _tiers(
        "studydate studydatetime studydt studytimestamp dateofstudy",
        "examdate examdatetime examdt dateofexam examinationdate dateofexamination scandate "
        "scandatetime dateofscan performeddate performeddatetime dateperformed performed "
        "performedat performedon proceduredate imagingdate untersuchungsdatum datedexamen "
        "dateexamen fechadeestudio fechaestudio onderzoeksdatum",
        "acquisitiondate acquisitiondatetime acqdate acquired acquiredat dateofservice dos "
        "servicedate eventdate observationdate observationdatetime",
        "date datetime datum fecha day",
    ),
    "issued": _tiers(
        "issued issuedat issuedon issuedate issueddate issuetime issuedtime timeofissue resulttime "
        "resultdate resultdatetime resulttimestamp resultat resultedat resultissued",
        "processed processedat processedon processeddate processedtime processingdate analysedat "
        "analyzedat analysisdate analysisdatetime analysistime reportedat reporttime reportdate "
        "aitimestamp aidate",
        "updated updatedat lastupdated modified modifiedat lastmodified",
        "timestamp created createdat",
    ),
    "status": _tiers(
        "status resultstatus aistatus processingstatus analysisstatus observationresultstatus",
        "examstatus studystatus state jobstatus",
        "cancelled canceled",
    ),
    "error": _tiers(
        "failed isfailed aifailed analysisfailed processingfailed haserror",
        "error errors errormessage errormsg errorcode errorreason errortext aierror "
        "processingerror failure failurereason failreason rejectionreason rejectreason",
    ),
    "eligible": _tiers("eligible iseligible aieligible eligibleforai inscope"),
    "analysed": _tiers(
        "analysed analyzed aianalysed aianalyzed processed isprocessed aiprocessed processedok "
        "success successful succeeded"
    ),
    "indeterminate": _tiers("indeterminate isindeterminate inconclusive equivocal"),
    "corrected": _tiers("corrected iscorrected correction iscorrection amended isamended"),
    "threshold": _tiers(
        "threshold aithreshold scorethreshold decisionthreshold thresholdused cutoff operatingpoint"
    ),
    "version": _tiers(
        "version modelversion algorithmversion algoversion algversion aiversion toolversion",
        "softwareversion swversion productversion appversion engineversion ver release",
    ),
    "finding": _tiers(
        "finding findings findingname aifinding aifindings predictedfinding predictedfindings "
        "detectedfindings findingsdetected flaggedfindings befund",
        "pathology pathologies condition findingtype abnormality abnormalities disease",
    ),
    "scanner": _tiers(
        "scanner scannername scannerid",
        "stationname station aetitle stationaetitle stationae sourceae callingae callingaetitle",
        "device devicename deviceid machine machinename equipment equipmentname gerät",
        "room examroom raum salle sala",
        "scannermodel manufacturermodelname manufacturersmodelname",
    ),
    "site": _tiers(
        "site sitename sitecode siteid",
        "hospital hospitalname institution institutionname facility facilityname campus centre "
        "center standort",
        "location",
    ),
    "patient_id": _tiers(
        "patientid patid ptid",
        " ".join(PATIENT_COLUMNS - {"patient", "subject"})
        + " patientmrn medicalrecordnumber hospitalnumber hospitalno pid patientenid",
        "nhsnumber nhsno patient subject",
    ),
    "patient_class": _tiers(
        "patientclass ptclass patclass",
        "patienttype pttype encounterclass encountertype visittype caresetting setting "
        "patientsetting patientstatus",
        "patientlocation ptlocation locationtype location class type",
    ),
    "sex": _tiers(
        "sex patientsex patientssex", "gender patientgender geschlecht sexe sexo geslacht"
    ),
    "age": _tiers(
        " ".join(FACT_COLUMNS["age_years"]) + " ageatstudy ageatexam alter âge edad leeftijd"
    ),
}
"""For each field, from the most to the least telling."""

_SCORE, _FLAG, _EITHER, _TOOL, _NOISE, _TRUTH, _PERHAPS_TRUTH, _OTHER, _FINDING = _tiers(
    "score scores prob probs proba probability probabilities confidence conf likelihood logit p "
    "wahrscheinlichkeit probabilité probabilidad",
    "flag flags flagged detected detection positive pos present alert alerted suspected abnormal",
    "result results pred prediction predictions predicted output call decision value ergebnis "
    "résultat resultat resultado resultaat classification",
    "ai ki ia model algorithm algo alg tool cad vendor pred predicted prediction",
    "is has of for y raw max finding triage abnormality binary pct percent percentage overall",
    "truth groundtruth gt reference ref radiologist radiologists rad rads reader actual true gold "
    "confirmed human manual expert overread consensus annotation annotated verified agree agrees "
    "agreement concordant discordant correct feedback review reviewed biopsy histology nlp tp fp "
    "tn fn standard adjudicated",
    "label labels report reported final diagnosis dx target class outcome",
    "quality qc qa pain urgent urgency priority stat threshold cutoff portable contrast prior "
    "followup follow index row id number no count size volume diameter mm ml time date duration "
    "seconds ms latency weight height bmi dose kvp slices images fold split year month week age "
    "sex male female inpatient outpatient emergency smoker pregnant viewed sent notified read "
    "processed eligible analysed analyzed success error failed valid test unnamed view code status "
    "version comment comments note notes n num",
    "pneumothorax ptx effusion atelectasis cardiomegaly infiltration infiltrate mass nodule "
    "nodules pneumonia consolidation edema oedema emphysema fibrosis thickening hernia fracture "
    "fractures haemorrhage hemorrhage ich bleed embolism pe ipe lvo occlusion stroke infarct "
    "aneurysm dissection opacity lesion tuberculosis tb covid cancer malignancy tumour tumor "
    "calcification pneumoperitoneum dislocation widening cardiomediastinum",
)
_WORD = re.compile(r"[A-Z]{2,}(?=[A-Z][a-z])|[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\d+")
_UNIT = re.compile(r"[(\[](?:[\d\W]*(?:to[\d\W]*)?|y(?:es)?/no?|t/f|utc|local)[)\]]", re.IGNORECASE)
_GLUED = re.compile(r"^(ai|model)(?=flag|score|result|prob|conf)", re.IGNORECASE)
_OVER_THRESHOLD = re.compile(r"(above|over|exceeds)[\W_]?(threshold|cutoff)", re.IGNORECASE)


@dataclass(frozen=True)
class Heading:
    role: Role
    finding: str
    """What is left of the name without words such as "AI" and "score"."""


def column_key(name: str) -> str:
    """Without a bracketed remark, as in "Study date (dd/mm/yyyy)"."""
    return name_key(re.sub(r"(?<=\S)\s*[(\[][^a-z]*(?:dd|yy|utc|local|\d)[^()]*[)\]]", "", name))


def is_accession_column(name: str) -> bool:
    key = column_key(name[:100].lower())
    return any(key in tier for tier in NAMES["accession"])


def words_of(name: str) -> set[str]:
    return {word.casefold() for word in _WORD.findall(name)}


def is_a_finding(name: str) -> bool:
    return bool(words_of(name) & _FINDING)


def heading(name: str) -> Heading:
    name = _OVER_THRESHOLD.sub(" flag ", _GLUED.sub(r"\1 ", _UNIT.sub(" ", name)))
    found = list(_WORD.finditer(name))
    words = [word[0].casefold() for word in found]
    affixes = _SCORE | _FLAG | _EITHER | _TOOL | _NOISE | _PERHAPS_TRUTH
    inner = [at for at, word in zip(found, words, strict=True) if word not in affixes]
    finding = name[inner[0].start() : inner[-1].end()] if inner else ""
    finding += ")" * (finding.count("(") - finding.count(")"))
    said = set(words)
    if finding == "1" and said & _SCORE:
        # The probability of class 1.
        finding = ""
    if said & _TRUTH or (said & _PERHAPS_TRUTH and not said & (_TOOL | _SCORE)):
        return Heading("truth", finding)
    if words_of(finding) & _OTHER or not words:
        return Heading("other", finding)
    roles: dict[Role, frozenset[str]] = {"score": _SCORE, "flag": _FLAG, "either": _EITHER | _TOOL}
    bare: Role = "bare" if finding else "other"
    return Heading(next((role for role, signs in roles.items() if said & signs), bare), finding)
