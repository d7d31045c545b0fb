from dataclasses import dataclass

from overread.domain.monitoring_report import MonitoringReport
from overread.jobs.order import Order
from overread.jobs.tasks import KeyChoice, SignedPdf


@dataclass(frozen=True)
class WriteMonitoringReport(Order[SignedPdf]):
    task = "overread.tasks.monitoring_report:write_monitoring_report"
    report: MonitoringReport
    key: KeyChoice
