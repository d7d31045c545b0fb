"""Results that arrive as HL7 v2 messages or as DICOM structured reports."""
