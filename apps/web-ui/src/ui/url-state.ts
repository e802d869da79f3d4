import { useSearchParams } from 'wouter';

type Changes = Readonly<Record<string, string | number | readonly string[] | null>>;

/** State kept in the address, so that a link or a reload shows the same. Null and '' remove a parameter. */
export function useUrlState(): [URLSearchParams, (changes: Changes) => void] {
  const [params, setParams] = useSearchParams();
  const change = (changes: Changes): void => {
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      next.delete(name);
      for (const each of [value ?? []].flat()) if (each !== '') next.append(name, String(each));
    }
    setParams(next, { replace: true });
  };
  return [params, change];
}

export function oneOf<const Choice extends string>(
  choices: readonly Choice[],
  given: string | null,
): Choice | undefined {
  return choices.find((choice) => choice === given);
}
