import { eventually } from '@thornbill/runtime/testing/waiting';
import { once } from 'node:events';
import { WebSocket } from 'ws';

const opened = new Set<WebSocket>();

/** A WebSocket client, logged in by the query string if `user` has a token. */
export async function openSocket(user: { url: string; token?: string }, path = '/api/ws') {
  const query = user.token ? `?token=${user.token}` : '';
  const socket = new WebSocket(`${user.url.replace('http', 'ws')}${path}${query}`);
  opened.add(socket);
  const frames = [];
  socket.on('message', (data: Buffer) => frames.push(JSON.parse(data.toString())));
  const closed = new Promise<number>((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  const send = (message: object) => socket.send(JSON.stringify(message));
  const next = async () => {
    await eventually(() => expect(frames).not.toEqual([]));
    return frames.shift();
  };
  const ask = (command: object) => {
    send({ cmds: [{ cmdId: 1, ...command }] });
    return next();
  };
  return { socket, frames, closed, send, next, ask };
}

export function closeSockets() {
  for (const socket of opened) socket.terminate();
  opened.clear();
}
