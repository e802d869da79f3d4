import type { Key, Place, Widget, WidgetType } from '@thornbill/dashboards';
import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Binding } from '../../forms/index.js';
import type { Export } from '../data/export.js';

export interface ViewProps<Type extends WidgetType> {
  widget: Widget<Type>;
}

export interface FormProps<Type extends WidgetType> {
  form: Binding<Widget<Type>>;
}

/** One kind of widget. What it stores is its entry in `WIDGET_SCHEMAS`. */
export interface Kind<Type extends WidgetType> {
  readonly label: string;
  readonly icon: LucideIcon;
  /** The heading that it stands under when a widget is added. Without one, it cannot be added. */
  readonly group?: 'Charts' | 'Values' | 'Tables' | 'Maps' | 'Controls' | 'Text';
  /** On a grid of 12 columns. */
  readonly size: Pick<Place, 'w' | 'h'>;
  readonly defaults?: Partial<Widget<Type>>;

  /** Which source the editor asks for. */
  readonly entities: 'none' | 'one' | 'optional' | 'many';
  readonly keys: 'none' | 'one' | 'optional' | 'many';
  /** A key's own settings, beyond those that all have. */
  readonly KeyForm?: ComponentType<{ of: Binding<Key> }>;
  readonly Form?: ComponentType<FormProps<Type>>;

  readonly View: ComponentType<ViewProps<Type>>;
  /** Fetches the library that draws it, while its data is on the way. */
  readonly preload?: () => void;
  /** Whether it shows a time window, as it also does with a key that is aggregated. */
  readonly usesTime?: (widget: Widget<Type>) => boolean | undefined;
  /** Its rows, markers or buttons run the actions that are on a click, and its tile does not. */
  readonly takesClicks?: boolean;
  /** It reaches the tile's edges. */
  readonly isFlush?: boolean;
  readonly exportCsv?: (what: Export) => Promise<void>;
}
