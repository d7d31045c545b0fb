from overread.domain.errors import OverreadError


class LanguageModelUnavailable(OverreadError):
    """The language model cannot do the job. The message names the cause."""


class UnusableReply(LanguageModelUnavailable):
    """One reply was cut short or broke its schema. The next question may still succeed."""
