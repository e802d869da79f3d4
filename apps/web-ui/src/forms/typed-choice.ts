/** The options that typed text may mean: those of that very name, or else all that hold it. */
export function meantBy<Option>(
  typed: string,
  options: readonly Option[],
  nameOf: (option: Option) => string,
): Option[] {
  const text = typed.trim();
  const lower = text.toLowerCase();
  const tests = [
    (name: string) => name === text,
    (name: string) => name.toLowerCase() === lower,
    (name: string) => name.toLowerCase().includes(lower),
  ];
  return (
    tests
      .map((fits) => options.filter((option) => fits(nameOf(option).trim())))
      .find((fitting) => fitting.length > 0) ?? []
  );
}
