"""Configurations, and the space that they come from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from ._ffi import Handle, Pointer, c_text, c_texts, call, lib, text, texts


class Config(Mapping[str, str]):
    """One point of a space. `str` gives its text, such as "model=forest forest.trees=100"."""

    def __init__(self, pairs: str) -> None:
        self._text = pairs
        self._values = {key: value for key, _, value in (p.partition("=") for p in pairs.split())}

    @classmethod
    def _of(cls, pointer: Pointer) -> "Config":
        return cls(text(lib.pautoml_config_text(pointer)))

    def __getitem__(self, key: str) -> str:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Config({self._text!r})"


class Space(Handle):
    """Pipeline steps, their algorithms, and hyperparameters keyed as "algorithm.name"."""

    _noun = "space"

    def __init__(self) -> None:
        self._create(lib.pautoml_space_create)

    @classmethod
    def of_learners(cls, classification: bool = True) -> Self:
        """The default learners. Its starting points are the columns of their prior."""
        return cls._made_by(lib.pautoml_learners_space, classification)

    def add_algorithm(self, step: str, algorithm: str) -> None:
        """A configuration picks one algorithm for each step."""
        call(lib.pautoml_space_add_algorithm, self._pointer, c_text(step), c_text(algorithm))

    def add_real(
        self, key: str, low: float, high: float, initial: float, *, log: bool = False
    ) -> None:
        """Bounds are inclusive, and `initial` is tried first."""
        call(lib.pautoml_space_add_real, self._pointer, c_text(key), low, high, log, initial)

    def add_integer(
        self, key: str, low: int, high: int, initial: int, *, log: bool = False
    ) -> None:
        call(lib.pautoml_space_add_integer, self._pointer, c_text(key), low, high, log, initial)

    def add_choice(self, key: str, choices: Sequence[str]) -> None:
        """The first choice is tried first."""
        words = c_texts(choices)
        call(lib.pautoml_space_add_choice, self._pointer, c_text(key), words, len(words))

    def add_condition(self, key: str, parent: str, value: str) -> None:
        """Makes `key` active only while `parent` has `value`. Call again to allow more values."""
        call(lib.pautoml_space_add_condition, self._pointer, *c_texts([key, parent, value]))

    def add_start(self, config: str | Config, name: str | None = None) -> None:
        """A starting point, named as its column in an error matrix. These come last.

        A space of nothing but starting points is a fixed catalog.
        """
        call(lib.pautoml_space_add_start, self._pointer, c_text(name), c_text(str(config)))

    @property
    def starts(self) -> dict[str, Config]:
        count = lib.pautoml_space_start_count(self._pointer)
        names = texts(lib.pautoml_space_start_name, self._pointer, count)
        return {
            n: Config._of(lib.pautoml_space_start(self._pointer, i)) for i, n in enumerate(names)
        }
