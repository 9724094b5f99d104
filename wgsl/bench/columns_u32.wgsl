// The columns of bench/rate on the unit u32.

alias Limb = u32;
alias Column = Limb; // under a second name for u32, naga would write HLSL that does not compile

fn multiply_add(a: Limb, b: Limb, c: Column) -> Column {
    return a * b + c;
}

fn digest(c: Column) -> u32 {
    return c;
}
