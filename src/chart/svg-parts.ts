// The few SVG shapes that a picture is made of.
import { cleanText } from "../domain/untrusted.ts";

export const WIDTH = 1000;
export const [INK, MUTED, GRID, AXIS] = ["#1f2933", "#616e7c", "#e4e7eb", "#9aa5b1"];
/** Told apart also by those who confuse red and green. */
export const LINE_COLOURS = [
  ...["#1f62c4", "#e07b00", "#009e73", "#b8439b", "#56b4e9"],
  ...["#7a5c00", "#c22f2f", "#5b4bb7", "#3d4852", "#8fae1b"],
];
const SMALL = 12;
/** The width of an average character, as a share of the font's size. */
const GLYPH = 0.62;

export const lineColour = (index: number): string =>
  LINE_COLOURS[index % LINE_COLOURS.length] as string;

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

export type Attributes = Record<string, string | number>;

export function element(name: string, attributes: Attributes, content = ""): string {
  const pairs = Object.entries(attributes).map(([key, value]) => `${key}="${value}"`);
  return `<${name} ${pairs.join(" ")}>${content}</${name}>`;
}

export const widthOf = (words: string, size = SMALL): number =>
  Bun.stringWidth(words) * size * GLYPH;

/** The only way that words enter the picture: cleaned, cut to their room and escaped. */
export function text(
  words: string,
  x: number,
  y: number,
  { size = SMALL, room = WIDTH, fill = MUTED, anchor = "start" } = {},
): string {
  // XML forbids these two, which are not control characters.
  const clean = cleanText(words).replace(/[\uFFFE\uFFFF]/g, "");
  const fitted = Bun.sliceAnsi(clean, 0, Math.max(1, Math.round(room / size / GLYPH)), "…");
  const attributes = { x, y, fill, "font-size": size, "text-anchor": anchor };
  return element("text", attributes, Bun.escapeHTML(fitted));
}

/** Keeps words readable where they lie over a line. */
export const withHalo = (words: string): string =>
  element("g", { stroke: "white", "stroke-width": 3, "paint-order": "stroke" }, words);

export const rule = (path: string, stroke = GRID, more: Attributes = {}): string =>
  element("path", { d: path, stroke, "shape-rendering": "crispEdges", ...more });
