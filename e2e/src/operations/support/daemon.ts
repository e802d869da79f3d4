import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { TOOLS_PATH } from './tools.js';

/** Starts one of the tools, and gives the function that stops it. Its complaints go to our stderr. */
export function startDaemon(name: string, args: string[]) {
  const child = spawn(name, args, {
    env: { PATH: TOOLS_PATH },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(child, 'exit');
  return async () => {
    child.kill();
    await exited;
  };
}
