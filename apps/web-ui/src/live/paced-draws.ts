import { flushSync } from 'react-dom';
import { clamp } from '../ui/format.js';

const LEAST_PAUSE_MS = 200;
const MAX_PAUSE_MS = 3000;
/** The page rests so many times as long as it has drawn. */
const REST_FACTOR = 4;

const waiting = new Set<() => void>();
let isScheduled = false;
let pauseMs = LEAST_PAUSE_MS;

/**
 * Runs `draw` together with all others that wait. However fast devices send, and however much a page
 * shows of them, it stays free to answer its user.
 */
export function drawSoon(draw: () => void): void {
  waiting.add(draw);
  if (isScheduled) return;
  isScheduled = true;
  setTimeout(drawAll, pauseMs);
}

function drawAll(): void {
  const draws = [...waiting];
  waiting.clear();
  const startedAt = performance.now();
  flushSync(() => draws.forEach((draw) => draw()));
  // Painting counts too. A hidden tab paints nothing, and so draws no more until it is shown.
  requestAnimationFrame(() =>
    setTimeout(() => {
      pauseMs = clamp(REST_FACTOR * (performance.now() - startedAt), LEAST_PAUSE_MS, MAX_PAUSE_MS);
      isScheduled = waiting.size > 0;
      if (isScheduled) setTimeout(drawAll, pauseMs);
    }),
  );
}
