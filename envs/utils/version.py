"""The release. It is not read from the installed metadata, because a plain clone has none."""

RELEASE = "0.2.0"
