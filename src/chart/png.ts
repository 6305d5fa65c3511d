// Import this lazily: loading it compiles the renderer.
import { initWasm, Resvg } from "@resvg/resvg-wasm";
import wasmFile from "@resvg/resvg-wasm/index_bg.wasm" with { type: "file" };
import fontFile from "dejavu-fonts-ttf/ttf/DejaVuSans.ttf" with { type: "file" };
import { drawSvg, type Picture } from "./svg.ts";

const [font] = await Promise.all([
  Bun.file(fontFile).bytes(),
  initWasm(Bun.file(wasmFile).bytes()),
]);

export function drawPng(picture: Picture): Promise<Uint8Array> {
  const renderer = new Resvg(drawSvg(picture), { font: { fontBuffers: [font] } });
  const image = renderer.render();
  const png = image.asPng();
  // The renderer's memory is outside the garbage collector's sight.
  image.free();
  renderer.free();
  // A palette more than halves the file. Fewer colours would merge the shades of neighbouring
  // severities.
  return new Bun.Image(png).png({ palette: true, dither: false }).bytes();
}
