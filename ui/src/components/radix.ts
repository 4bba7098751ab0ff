// The parts that only open over the page. They are a quarter of what the start would have to read.
export { AlertDialog, Dialog, DropdownMenu, Popover, Toast } from "radix-ui";
