"""What the setting `divisor` means to the bundled judges and prompts."""

# For each value: the conventions that it insists on, and the sentence that prompts know as `divisor`.
DIVISORS: dict[str, tuple[dict[str, tuple[int, ...]], str]] = {
    "either": (
        {"ddof": (0, 1)},
        "Divide by $n$ or by $n - 1$, as long as a function always uses the same one.",
    ),
    "n": ({"ddof": (0,)}, "Divide by $n$."),
    "n-1": ({"ddof": (1,)}, "Divide by $n - 1$."),
}
