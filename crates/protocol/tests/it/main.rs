mod amounts;
mod bindings;
mod faces;
mod invisible;
