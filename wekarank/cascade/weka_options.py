"""A Weka line whose options are parameters, so that scikit-learn's searches can vary them."""

import copy
from typing import Any, Self

import numpy as np

from wekarank.bridge.learner_lines import join_options, split_line
from wekarank.bridge.serialization import line_of
from wekarank.support.errors import InputError
from wekarank.support.pickling import Pickled


class Weka(Pickled):
    """A Weka classifier, filter or kernel, with its options as named parameters.

    It goes wherever a line does. As a ranker's learner, it lets ``GridSearchCV`` and
    ``RandomizedSearchCV`` vary any of Weka's options, such as ``learner__C``, whether or not it was
    given here. Weka checks the options when the learner is used.

    Parameters
    ----------
    line
        The name, with any options that stay fixed, such as ``"J48 -M 5"``.
    **options
        Weka's flags without the dash, and with ``_`` for a dash inside. They override the line.
        True sets a flag that takes no value and False clears it; None changes nothing. A value
        may be another `Weka`, whose options are then parameters too, as in ``learner__K__G``.
        A list repeats the flag, as ``Vote`` needs for ``B``.

    Examples
    --------
    >>> str(Weka("J48 -C 0.25 -M 5", C=0.1, A=True))
    'J48 -C 0.1 -A -M 5'
    >>> str(Weka("Bagging", I=20, W=Weka("J48", M=5)))
    'Bagging -I 20 -W J48 -- -M 5'
    """

    _public_name = "wekarank.Weka"

    def __init__(self, line: str, **options: Any) -> None:
        self.line = line
        self.options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, as scikit-learn asks for them.

        Parameters
        ----------
        deep
            Whether to add those of each nested `Weka`, as ``K__G``.

        Returns
        -------
        dict
            ``line``, and each option that has been given.
        """
        params = {"line": self.line, **self.options}
        for flag, value in self.options.items():
            if deep and isinstance(value, Weka):
                params |= {f"{flag}__{name}": inner for name, inner in value.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change the line, or any options.

        Parameters
        ----------
        **params
            Named as in `get_params`.

        Returns
        -------
        Weka
            This object.

        Raises
        ------
        InputError
            If a name such as ``K__G`` reaches into an option that is no `Weka`.
        """
        self.line = params.pop("line", self.line)
        # A nested object is replaced before its own options are set.
        for name in sorted(params, key=lambda name: name.count("__")):
            flag, _, inner = name.partition("__")
            if not inner:
                self.options[flag] = params[name]
            elif isinstance(self.options.get(flag), Weka):
                self.options[flag].set_params(**{inner: params[name]})
            else:
                raise InputError(f"to set {name}, give {flag}=Weka(...) to {self!r}.")
        return self

    def __sklearn_clone__(self) -> Self:
        return copy.deepcopy(self)

    def __repr__(self) -> str:
        options = (f"{flag}={value!r}" for flag, value in self.options.items())
        return f"Weka({', '.join([repr(self.line), *options])})"

    def __str__(self) -> str:
        name, *words = split_line(line_of(self.line.strip()))
        end = words.index("--") if "--" in words else len(words)
        own, inner, given = words[:end], words[end + 1 :], []
        for key, value in self.options.items():
            if value is None:
                continue
            flag, is_switch = f"-{key.replace('_', '-')}", isinstance(value, bool | np.bool_)
            while flag in own:
                del own[own.index(flag) : own.index(flag) + (1 if is_switch else 2)]
            if is_switch:
                given += [flag] if value else []
            elif flag == "-W" and isinstance(value, str | Weka):
                # An inner classifier's options go last.
                base, *inner = split_line(str(value))
                given += [flag, base]
            else:
                values = value if isinstance(value, list) else [value]
                given += [word for entry in values for word in (flag, str(entry))]
        return join_options([name, *given, *own, *(["--", *inner] if inner else [])])
