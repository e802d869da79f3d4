import { Interpreter } from './interpreter.js';
import type { Job } from './protocol.js';

Interpreter.create().then((interpreter) => {
  onmessage = ({ data }: MessageEvent<Job>) => postMessage(interpreter.run(data));
  postMessage('ready');
}, reportError);
