import type { Document } from '../common/table.js';

export const SUBMIT_STRATEGIES = [
  'BURST',
  'BATCH',
  'SEQUENTIAL_BY_ORIGINATOR',
  'SEQUENTIAL_BY_TENANT',
  'SEQUENTIAL',
] as const;

export const PROCESSING_STRATEGIES = [
  'SKIP_ALL_FAILURES',
  'SKIP_ALL_FAILURES_AND_TIMED_OUT',
  'RETRY_ALL',
  'RETRY_FAILED',
  'RETRY_TIMED_OUT',
  'RETRY_FAILED_AND_TIMED_OUT',
] as const;

export interface SubmitStrategy {
  readonly type: (typeof SUBMIT_STRATEGIES)[number];
  readonly batchSize: number;
}

export interface ProcessingStrategy {
  readonly type: (typeof PROCESSING_STRATEGIES)[number];
  /** 0 is without end. */
  readonly retries: number;
  readonly failurePercentage: number;
  /** In seconds, as is the next. */
  readonly pauseBetweenRetries: number;
  readonly maxPauseBetweenRetries: number;
}

export interface QueueSettings {
  readonly name: string;
  readonly topic: string;
  readonly pollInterval: number;
  readonly partitions: number;
  readonly consumerPerPartition: boolean;
  readonly packProcessingTimeout: number;
  readonly submitStrategy: SubmitStrategy;
  readonly processingStrategy: ProcessingStrategy;
  readonly additionalInfo: Document | null;
}
