import { Socket } from 'node:net';
import type pg from 'pg';

/** How many checks in a row must find both ends of a connection waiting for each other. */
const CHECKS_UNTIL_DEAD = 5;

const WORKING = `
  SELECT pid FROM pg_stat_activity
  WHERE pid = ANY($1) AND wait_event_type IS DISTINCT FROM 'Client'`;

interface Watched {
  readonly pid: number;
  readonly socket: Socket;
  isInUse: boolean;
  bytesMoved: number;
  stalledChecks: number;
}

/**
 * Finds pooled connections that the network has dropped without a word. No timeout can tell those
 * from long statements, so it asks the server whether it is working on them.
 */
export class PoolWatch {
  private readonly connections = new Map<pg.ClientBase, Watched>();

  add(client: pg.Client, pid: number): void {
    const socket = client.connection.stream;
    if (!(socket instanceof Socket)) throw new Error('A connection to a server has no socket');
    this.connections.set(client, { pid, socket, isInUse: false, bytesMoved: 0, stalledChecks: 0 });
    socket.once('close', () => this.connections.delete(client));
  }

  setInUse(client: pg.ClientBase, isInUse: boolean): void {
    const connection = this.connections.get(client);
    if (connection !== undefined) connection.isInUse = isInUse;
  }

  /** Asks over a connection that is known to work. */
  async hasDeadConnection(server: pg.ClientBase): Promise<boolean> {
    const quiet: Watched[] = [];
    for (const connection of this.connections.values()) {
      const bytesMoved = connection.socket.bytesRead + connection.socket.bytesWritten;
      if (connection.isInUse && bytesMoved === connection.bytesMoved) quiet.push(connection);
      else connection.stalledChecks = 0;
      connection.bytesMoved = bytesMoved;
    }
    if (quiet.length === 0) return false;
    const { rows } = await server.query<{ pid: number }>(WORKING, [quiet.map(({ pid }) => pid)]);
    for (const connection of quiet) {
      const isWorking = rows.some(({ pid }) => pid === connection.pid);
      connection.stalledChecks = isWorking ? 0 : connection.stalledChecks + 1;
    }
    return quiet.some(({ stalledChecks }) => stalledChecks >= CHECKS_UNTIL_DEAD);
  }

  /** Their statements fail as in any outage. */
  closeAll(): void {
    for (const { socket } of this.connections.values()) socket.destroy();
  }
}
