import { type ComponentType, lazy, useState } from "react";

/** A component that is left out of the start-up bundle. Unlike `lazy` alone, once preloaded it draws with no wait. */
export function later<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let loaded: ComponentType<Props> | undefined;
  const preload = async () => {
    loaded = await load();
    return { default: loaded };
  };
  const Lazy = lazy(preload);
  function Later(props: Props) {
    const [Chosen] = useState<ComponentType<Props>>(() => loaded ?? Lazy);
    return <Chosen {...props} />;
  }
  return Object.assign(Later, { preload });
}
