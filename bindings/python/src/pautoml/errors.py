"""The library's statuses as exceptions. Each is also the built-in one that Python would raise."""


class Error(Exception):
    """Every error that the library reports."""


class ArgumentError(Error, ValueError):
    """A wrong size, or a value out of range."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class FormatError(Error, ValueError):
    """Stored bytes are damaged, of another kind or of a newer version."""


class DataError(Error, ValueError):
    """The data cannot support the request: one class, too few rows."""


class StateError(Error, RuntimeError):
    """The call came too early or too late."""


class NumericError(Error, ArithmeticError):
    """A factorisation or a solver broke down."""


class NoModelError(Error, RuntimeError):
    """No trial finished."""


class LimitsUnmetError(Error, RuntimeError):
    """No solution meets the hard limits."""


class MismatchError(Error, ValueError):
    """Made for other classes, metrics or columns."""


class TooLargeError(Error, ValueError):
    """Past a stated limit."""
