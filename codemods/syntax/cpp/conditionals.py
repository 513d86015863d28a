"""The `#if` structure of a file."""

import re
from bisect import bisect_right

from codemods.model.limits import check_nesting
from codemods.model.source import Source
from codemods.syntax.cpp.lexer import Directive, code_of, directives_of

OPENERS = ("if", "ifdef", "ifndef")
ALTERNATIVES = ("elif", "elifdef", "elifndef", "else")


class Group:
    """One `#if` … `#endif`."""

    def __init__(self, parent: Branch | None) -> None:
        self.parent = parent
        self.branches: list[Branch] = []
        self.endif: Directive | None = None

    @property
    def start(self) -> int:
        return self.branches[0].directive.start

    @property
    def end(self) -> int:
        return self.endif.end if self.endif else self.branches[-1].end


class Branch:
    def __init__(self, group: Group, directive: Directive, argument: str, end: int) -> None:
        self.group = group
        self.directive = directive
        self.end = end  # where the next directive of the group starts
        self.condition = argument  # as an `#if` expression; empty for `#else`
        if directive.keyword.endswith("def"):
            negation = "!" if directive.keyword.endswith("ndef") else ""
            self.condition = f"{negation}defined({argument})"
        elif directive.keyword == "else":
            self.condition = ""

    def holds(self, offset: int) -> bool:
        return self.directive.end <= offset < self.end

    @property
    def earlier(self) -> list[Branch]:
        return self.group.branches[: self.group.branches.index(self)]

    @property
    def is_dead(self) -> bool:
        return self.condition in ("0", "false") or any(b.condition == "1" for b in self.earlier)


class Conditionals:
    """An include guard is no condition: it is kept apart, as `guard`."""

    def __init__(self, text: str, code: str, directives: list[Directive]) -> None:
        self.groups: list[Group] = []
        self.guard: Group | None = None
        self._offsets = [0]
        self._branches: list[Branch | None] = [None]
        current: Branch | None = None
        depth = 0
        for directive in directives:
            if directive.keyword in OPENERS:
                group = Group(current)
                self.groups.append(group)
                check_nesting(depth := depth + 1, directive.start)
            elif current and directive.keyword in (*ALTERNATIVES, "endif"):
                group, current.end = current.group, directive.start
            else:
                continue
            if directive.keyword == "endif":
                group.endif, current, depth = directive, group.parent, depth - 1
            else:
                current = Branch(group, directive, _argument(text, code, directive), len(code) + 1)
                group.branches.append(current)
            self._offsets.append(directive.end)
            self._branches.append(current)
        if self.groups and _is_guard(self.groups[0], code, directives):
            self.guard = self.groups.pop(0)

    def around(self, offset: int) -> list[Branch]:
        """The branches that hold `offset`, outermost first."""
        branch, chain = self._branches[bisect_right(self._offsets, offset) - 1], []
        while branch and branch.group is not self.guard:
            chain.append(branch)
            branch = branch.group.parent
        return chain[::-1]

    def implies(self, offset: int, other: int) -> bool:
        """Whether the code at `other` is compiled whenever the code at `offset` is."""
        given = set(map(_signature, self.around(offset)))
        return all(_signature(branch) in given for branch in self.around(other))

    def excludes(self, offset: int, other: int) -> bool:
        """Whether the two are in different branches of one group."""
        taken = {branch.group: branch for branch in self.around(offset)}
        return any(taken.get(branch.group, branch) is not branch for branch in self.around(other))

    def is_dead(self, offset: int) -> bool:
        return any(branch.is_dead for branch in self.around(offset))


def _signature(branch: Branch) -> tuple[str, ...]:
    return tuple(each.condition for each in (*branch.earlier, branch))


def _argument(text: str, code: str, directive: Directive) -> str:
    """A directive's argument without comments, but with the insides of its strings."""
    start = directive.argument
    argument = re.sub(
        r'" *"', lambda m: text[start + m.start() : start + m.end()], code[start : directive.end]
    )
    return " ".join(argument.split())


def _is_guard(group: Group, code: str, directives: list[Directive]) -> bool:
    first = group.branches[0]
    name = re.fullmatch(r"! ?defined ?\(? ?(\w+) ?\)?", first.condition)
    index = directives.index(first.directive) + 1
    if not name or len(group.branches) > 1 or index == len(directives):
        return False
    after = directives[index]
    defines = after.keyword == "define" and code[after.argument : after.end].split()
    return bool(defines and defines[0] == name[1] and not code[group.end :].strip())


def conditionals_of(source: Source) -> Conditionals:
    return Conditionals(source.text, source.derive(code_of), source.derive(directives_of))


def wrap(lines: str, branches: list[Branch]) -> str:
    """`lines` under the same conditions as the branches, which are given outermost first."""
    for branch in reversed(branches):
        tests = [negated(earlier.condition) for earlier in branch.earlier]
        if branch.condition:
            tests.append(f"({branch.condition})" if tests else branch.condition)
        lines = under_condition(lines, " && ".join(tests))
    return lines


def negated(condition: str) -> str:
    if re.fullmatch(r"!?(?:defined\(\w+\)|\w+)", condition):
        return condition[1:] if condition.startswith("!") else f"!{condition}"
    return f"!({condition})"


def under_condition(lines: str, condition: str) -> str:
    simple = re.fullmatch(r"(!?)defined\((\w+)\)", condition)
    opener = f"#if{'n' if simple[1] else ''}def {simple[2]}" if simple else f"#if {condition}"
    return f"{opener}\n{lines}\n#endif"
