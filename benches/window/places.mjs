/** Where a part of the page is on the screen. With no window manager, a window has no frame. */
export const areaOf = (part) =>
  part.read((element) => {
    const { screenX, screenY, outerHeight, innerHeight } = element.ownerDocument.defaultView;
    const { x, y, width, height } = element.getBoundingClientRect();
    const menuBar = outerHeight - innerHeight;
    const area = { x: screenX + x, y: screenY + menuBar + y, width, height };
    return Object.fromEntries(Object.entries(area).map(([name, it]) => [name, Math.round(it)]));
  });

export async function pointAt(display, part) {
  const { x, y, width, height } = await areaOf(part);
  display.pointAt({ x: x + width / 2, y: y + height / 2 });
}
