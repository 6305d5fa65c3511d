// Imported `with { type: "file" }`, each is a path, which in the binary leads to an embedded copy.
declare module "*.wasm" {
  const path: string;
  export default path;
}

declare module "*.ttf" {
  const path: string;
  export default path;
}
