export interface Reading {
  readonly temperature: number;
  /** Counts the device's messages, from 1. */
  readonly counter: number;
  readonly alert: boolean;
}

/** Three keys a message: a two-decimal random walk, a counter and a rare flag. */
export class Sensor {
  sent = 0;
  private hundredths = 2000;

  next(): Reading {
    this.hundredths += Math.round(Math.random() * 50) - 25;
    return {
      temperature: this.hundredths / 100,
      counter: ++this.sent,
      alert: Math.random() < 0.02,
    };
  }
}
