// The server's built-in providers and models.

/** Packaging fills this in from the server's `presets.toml`, so the two can't drift apart. */
declare const PRESETS: {
  providers: Record<string, { key_variable: string; key_optional?: boolean; default_model?: string }>;
  models: Record<string, { price?: Price }>;
};

/** In US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
}

export interface Provider {
  name: string;
  variable: string;
  needsKey: boolean;
  models: { name: string; price: Price | undefined }[];
}

export const providers: Provider[] = Object.entries(PRESETS.providers).map(([name, preset]) => {
  const usual = preset.default_model === undefined ? [] : [`${name}/${preset.default_model}`];
  const known = Object.keys(PRESETS.models).filter((model) => model.startsWith(`${name}/`));
  return {
    name,
    variable: preset.key_variable,
    needsKey: preset.key_optional !== true,
    models: [...new Set([...usual, ...known])].map((name) => ({ name, price: PRESETS.models[name]?.price })),
  };
});
