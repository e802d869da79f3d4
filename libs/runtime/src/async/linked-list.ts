/** An item holds its own links, so it can be in only one list. */
export interface Linked<Item> {
  previous: Item | undefined;
  next: Item | undefined;
}

/**
 * For items that come and go with each message. A `Set` would do, but the tables that it outgrows
 * keep their items alive until a full garbage collection.
 */
export class LinkedList<Item extends Linked<Item>> {
  private first: Item | undefined;
  private last: Item | undefined;

  get isEmpty(): boolean {
    return this.first === undefined;
  }

  push(item: Item): void {
    item.previous = this.last;
    if (this.last === undefined) this.first = item;
    else this.last.next = item;
    this.last = item;
  }

  /** Does nothing if the item has left already. */
  remove(item: Item): void {
    const { previous, next } = item;
    if (previous !== undefined) previous.next = next;
    else if (item === this.first) this.first = next;
    else return;
    if (next === undefined) this.last = previous;
    else next.previous = previous;
    item.previous = item.next = undefined;
  }

  /** The list must not change meanwhile. */
  *[Symbol.iterator](): Iterator<Item> {
    for (let item = this.first; item !== undefined; item = item.next) yield item;
  }
}
