import { type ReactNode, useState } from 'react';

/** Fields that are drawn once they have been asked for. They stay, so that the form still checks them. */
export function Section({
  label,
  isOpen = false,
  children,
}: {
  label: string;
  isOpen?: boolean;
  children: ReactNode;
}): ReactNode {
  const [isOpenAtFirst] = useState(isOpen);
  const [wasOpened, setOpened] = useState(isOpen);
  return (
    <details
      className="section"
      open={isOpenAtFirst}
      onToggle={() => setOpened(true)}
      onInvalidCapture={({ currentTarget }) => (currentTarget.open = true)}
    >
      <summary>{label}</summary>
      {wasOpened && <div className="field-group">{children}</div>}
    </details>
  );
}
