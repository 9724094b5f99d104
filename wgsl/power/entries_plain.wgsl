// The table of powers holds numbers as they are.

//! expects Number

alias Entry = Number;

fn to_entry(x: Number) -> Entry {
    return x;
}

fn from_entry(e: Entry) -> Number {
    return e;
}
