"""What `verify` says."""

from collections.abc import Iterator

from pcagrade.cli.console import count, say, say_some
from pcagrade.release.guessing import FEWEST_VARIANTS, LIST_LIMIT, Constant, Guesses
from pcagrade.workflow.releasing import Verified


def say_verified(verified: Verified, assignment: str, variants: int) -> None:
    if problems := verified.problems:
        say_some(f"{assignment} has {count(len(problems), 'problem')}:", problems, "likely of the same kinds")
        return
    say(
        f"{assignment} is sound on {count(variants, 'variant')}: model answers pass, blanks earn "
        "nothing, and each known mistake is named."
    )
    if verified.guesses is None:
        say(f"To see what guessing earns, use --variants {FEWEST_VARIANTS} or more.")
    else:
        say_some("Without doing the work:", list(_guessing(verified.guesses)))


def _guessing(guesses: Guesses) -> Iterator[str]:
    too_good = [each for each in guesses.constants if each.is_too_good]
    for each in too_good:
        yield f"Too easy to guess: {_fits(each)}. Vary it more."
    for each in () if too_good else guesses.constants[:1]:
        chance = ", which may be chance" if each.share > each.limit else ""
        yield f"The best constant answer: {_fits(each)}{chance}."
    if (listed := guesses.by_statement) and guesses.by_wording:
        chance = ", which may be chance" if listed.share > LIST_LIMIT else ""
        yield (
            f"A shared list of each statement's usual truth earns {listed.share:.0%} of the statement points "
            f"(aim: at most {LIST_LIMIT:.0%}){'. Give them twins' if listed.is_too_good else chance}."
        )
        yield f"A list of every exact wording earns {guesses.by_wording.share:.0%}."


def _fits(constant: Constant) -> str:
    return (
        f"{constant.part} = {constant.answer!r} is right on {constant.share:.0%} of the variants "
        f"(aim: at most {constant.limit:.0%})"
    )
