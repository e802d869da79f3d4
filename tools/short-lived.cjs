// Preloaded into every Node process of the tests, most of which live for seconds.
const { enableCompileCache } = require('node:module');
const { join } = require('node:path');
const { setFlagsFromString } = require('node:v8');

// Few earn back what the optimising compiler costs, so it gets only the hottest code.
setFlagsFromString('--wasm-tiering-budget=400000000');
if (process.version.startsWith('v20.')) setFlagsFromString('--interrupt-budget=1000000');
else enableCompileCache?.(join(__dirname, '../node_modules/.cache/thornbill/compiled'));
