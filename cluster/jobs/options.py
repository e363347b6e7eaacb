"""What a job is told apart from its run: when it starts, where it stops, and whom it tells."""

import os
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from ..billing import Caps

VARIABLE = "TILTYARD_JOB"
MAX_PRIORITY = 1000


class JobOptions(Caps):
    """They travel in a variable, since a webhook's URL is a secret that no log should show."""

    id: str = ""
    priority: int = Field(default=0, ge=-MAX_PRIORITY, le=MAX_PRIORITY)
    queue: bool = False
    webhook: str | None = Field(default=None, max_length=2000)

    @field_validator("webhook")
    @classmethod
    def _is_url(cls, given: str | None) -> str | None:
        if given is None:
            return None
        parts = urlsplit(given.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("it must be a URL that begins with https:// or http://")
        return given.strip()

    @classmethod
    def of_this_job(cls) -> Self | None:
        """None outside a job."""
        return cls.model_validate_json(os.environ[VARIABLE]) if VARIABLE in os.environ else None
