"""Why something does not check out. Each message is a clause that reads well after "entry 12: "."""


class LedgerError(Exception):
    pass


class FormatError(LedgerError):
    """Bytes or text that are not what the format says."""


class UnknownVersion(FormatError):
    """Written by a later release, so nothing can be said about it."""


class BadKey(LedgerError):
    """A key that is malformed or unsafe to use."""


class BadProof(LedgerError):
    """A VRF, inclusion or consistency proof that does not hold."""


class BadSignature(LedgerError):
    """A signature that does not hold."""


class ForeignKey(BadSignature):
    """A note that the given key did not sign at all."""


class BadBeacon(LedgerError):
    """A signature that the beacon's chain did not make for that round."""
