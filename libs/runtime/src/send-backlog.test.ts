import { SendBacklog } from './send-backlog.js';

test('past the bound the largest backlog goes, by what is unsent now', () => {
  const backlog = new SendBacklog(100);
  const dropped = [];
  const send = (name, bytes) => {
    const receiver = { bytes, unsentBytes: () => receiver.bytes, drop: () => dropped.push(name) };
    backlog.note(receiver);
    return receiver;
  };
  send('quick', 90).bytes = 0;
  send('stuck', 60);
  send('slow', 30);
  expect(dropped).toEqual([]);
  send('new', 20);
  expect(dropped).toEqual(['stuck']);
});
