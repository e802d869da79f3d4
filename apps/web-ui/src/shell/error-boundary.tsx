import { Component, type ReactNode } from 'react';
import { Failed } from '../ui/states.js';

/** Keeps a fault to one page or widget. A reload also mends the commonest: files that an upgrade has replaced. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? <Failed error={error} retry={() => location.reload()} /> : this.props.children;
  }
}
