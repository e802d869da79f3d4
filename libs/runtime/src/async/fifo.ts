/**
 * A queue whose `shift` takes constant time at any length, which an array's does not. Most hold one
 * item at a time or none, and those need no array.
 */
export class Fifo<Item> {
  private count = 0;
  private first: Item | undefined = undefined;
  private rest: (Item | undefined)[] | undefined = undefined;
  private head = 0;

  get length(): number {
    return this.count;
  }

  push(item: Item): void {
    if (this.count++ === 0) this.first = item;
    else (this.rest ??= []).push(item);
  }

  peek(): Item | undefined {
    return this.first;
  }

  shift(): Item | undefined {
    const { first, rest } = this;
    if (this.count <= 1 || rest === undefined) {
      this.count = this.head = 0;
      this.first = this.rest = undefined;
      return first;
    }
    this.count--;
    this.first = rest[this.head];
    rest[this.head++] = undefined;
    if (this.head >= 32 && this.head * 2 >= rest.length) {
      this.rest = rest.slice(this.head);
      this.head = 0;
    }
    return first;
  }
}
