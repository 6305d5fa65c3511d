import { PRODUCT } from "./src/core/product.ts";

await Bun.$`${process.execPath} build src/main.ts --compile --outfile dist/${PRODUCT} --minify --bytecode --format=esm --splitting --no-compile-autoload-dotenv --no-compile-autoload-bunfig --disallow-code-generation-from-strings=strict --compile-exec-argv=--use-system-ca`;
