import { TextInput, Tooltip } from '@mantine/core';
import { Search, X } from 'lucide-react';
import { type ReactNode, use, useState } from 'react';
import { humanize, IconButton } from '../ui/index.js';
import { CatalogueContext, CATEGORIES, definitionOf, type NodeType } from './catalogue.js';
import { TypeIcon } from './shapes.js';

export const DRAGGED_TYPE = 'application/x-rule-node';

/** `isOpen` matters only where there is no room to show it always. */
export function Palette({
  isOpen,
  close,
  onChoose,
}: {
  isOpen: boolean;
  close: () => void;
  onChoose: (type: NodeType) => void;
}): ReactNode {
  const [search, setSearch] = useState('');
  const wanted = search.trim().toLowerCase();
  const found = use(CatalogueContext)
    .filter((type) =>
      `${type.name} ${type.type} ${definitionOf(type)?.description ?? ''}`
        .toLowerCase()
        .includes(wanted),
    )
    .sort((a, b) => a.name.localeCompare(b.name));
  const groups = Map.groupBy(found, ({ type }): string => type);
  return (
    <aside className="palette" aria-label="Palette" data-open={isOpen || undefined}>
      <header>
        <TextInput
          type="search"
          flex={1}
          aria-label="Search nodes"
          placeholder="Search nodes"
          leftSection={<Search size={15} />}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <span className="palette-button">
          <IconButton icon={X} label="Close the palette" onClick={close} />
        </span>
      </header>
      <div>
        {found.length === 0 && <div className="sidebar-section">No node matches</div>}
        {Object.keys(CATEGORIES)
          .filter((category) => groups.has(category))
          .map((category) => (
            <div key={category} role="group" aria-label={humanize(category)}>
              <div className="sidebar-section">{humanize(category)}</div>
              {groups.get(category)?.map((type) => (
                <Tooltip
                  key={type.clazz}
                  label={definitionOf(type)?.description.replaceAll('`', '')}
                  position="right"
                  multiline
                  maw={280}
                >
                  <button
                    type="button"
                    draggable
                    onDragStart={({ dataTransfer }) =>
                      dataTransfer.setData(DRAGGED_TYPE, type.clazz)
                    }
                    onClick={() => onChoose(type)}
                  >
                    <TypeIcon type={type} />
                    {humanize(type.name)}
                  </button>
                </Tooltip>
              ))}
            </div>
          ))}
      </div>
    </aside>
  );
}
