"""The mutations that rewrite one segment type from another (Graham 2008, B.6.2.2 to B.6.2.5).

Each changes the lists that it is given.
"""

from exapt_envs.creature.body import MIN_EDGE
from exapt_evolve.creatures.genes import ANGLE, Branch, Control, Form
from exapt_evolve.creatures.nodes import ZERO_TREE


def copy_type(forms: list[Form], controls: list[Control], source: int, target: int) -> None:
    """Overwrite `target`. Where the source branches into itself, so does the copy."""
    branches = tuple(
        branch._replace(kind=target) if branch.kind == source else branch
        for branch in forms[source].branches
    )
    forms[target], controls[target] = Form(forms[source].shape, branches), controls[source]


def split_type(forms: list[Form], controls: list[Control], near: int, far: int) -> None:
    """Cut `near` in two, held straight. Its far half overwrites `far`, and takes its branches."""
    shape, branches = forms[near]
    half = shape._replace(length=max(shape.length / 2, MIN_EDGE))
    inherited = zip(branches, _disabled(forms[far].branches), strict=True)
    forms[far] = Form(
        half._replace(anchor_x=0.0, anchor_y=0.0),
        tuple(branch if branch.enabled else own for branch, own in inherited),
    )
    link = Branch(0, 0, 1, 0.0, 0, kind=far, mirror=False, flip=branches[0].flip, enabled=True)
    forms[near] = Form(half._replace(scale=1.0, successor=far), (link, *_disabled(branches[1:])))
    trees = list(controls[near].trees)
    trees[ANGLE] = ZERO_TREE
    controls[far] = controls[near]._replace(trees=tuple(trees))


def grow_stub(forms: list[Form], stem: int, branch: int, stub: int) -> None:
    """Make `stub` a type that ends growth, and sprout one from a branch of `stem`."""
    shape = forms[stub].shape._replace(max_repeats=1, successor=stub)
    forms[stub] = Form(shape, _disabled(forms[stub].branches))
    branches = list(forms[stem].branches)
    branches[branch] = branches[branch]._replace(kind=stub, enabled=True, mirror=False)
    forms[stem] = forms[stem]._replace(branches=tuple(branches))


def _disabled(branches: tuple[Branch, ...]) -> tuple[Branch, ...]:
    return tuple(branch._replace(enabled=False) for branch in branches)
