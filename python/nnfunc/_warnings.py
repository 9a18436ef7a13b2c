"""The notes that affect an answer, as warnings."""


class NnfuncWarning(UserWarning):
    """A note that affects the answer. The result has it in its `notes` too."""


class DataWarning(NnfuncWarning):
    """Rows or columns were left out, or were read in a way that may not be meant."""


class IntervalWarning(NnfuncWarning):
    """The interval is open, says nothing, or may not hold the truth."""


class GrowthWarning(NnfuncWarning):
    """A φ is not known to be in the class that can be estimated."""


BY_CAUTION = {"data": DataWarning, "interval": IntervalWarning, "growth": GrowthWarning}
