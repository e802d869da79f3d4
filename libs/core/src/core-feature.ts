import type { Provider, Type } from '@nestjs/common';

/** What a folder adds to tb-core alone. Its tables, and services that rule nodes share, are a `Feature`. */
export interface CoreFeature {
  readonly controllers?: readonly Type[];
  readonly services?: readonly Provider[];
  /** Providers that exist to declare jobs. */
  readonly jobs?: readonly Type[];
}
