import { type ReactNode, useEffect } from 'react';
import { useApi } from '../api/queries.js';
import icon from '../icon.svg';

export function useBrand(): { name: string; logo: string | undefined } {
  const { data } = useApi('/api/noauth/branding', {}, { staleTime: Infinity });
  return { name: data?.name ?? '', logo: data && (data.logo ?? icon) };
}

export function Brand(): ReactNode {
  const { name, logo } = useBrand();
  useEffect(() => {
    if (logo) document.querySelector('link[rel=icon]')?.setAttribute('href', logo);
  }, [logo]);
  return (
    <span className="brand">
      {logo && <img src={logo} alt="" />}
      <span>{name}</span>
    </span>
  );
}
