import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { TOOLS_PATH } from './tools.js';

/** Starts one of the tools, and gives the function that stops it. By default its complaints go to our stderr. */
export function startDaemon(name: string, args: string[], stderr = 'inherit') {
  const child = spawn(name, args, {
    env: { PATH: TOOLS_PATH },
    stdio: ['ignore', 'ignore', stderr],
  });
  const exited = once(child, 'exit');
  return async () => {
    child.kill();
    await exited;
  };
}
