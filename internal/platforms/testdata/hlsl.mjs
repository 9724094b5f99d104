// node hlsl.mjs NAGA translates the WGSL on its standard input, with the npm package naga-wasm whose
// entry is the file NAGA. It prints HLSL for shader model 5.1, which is what wgpu gives to FXC.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { translate } = await import(pathToFileURL(process.argv[2]));
process.stdout.write(translate({ from: "wgsl", to: "hlsl", source: readFileSync(0, "utf8"), options: { shaderModel: "5_1" } }));
