// Preloaded into every Node process of the tests. Few live long enough to earn back what the
// optimising compiler costs, so it gets only the hottest code.
const { setFlagsFromString } = require('node:v8');

setFlagsFromString('--wasm-tiering-budget=400000000');
// Later versions have a cheap middle tier, and lack this flag.
if (process.version.startsWith('v20.')) setFlagsFromString('--interrupt-budget=1000000');
