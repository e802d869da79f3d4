import { createTheme, type CSSVariablesResolver } from '@mantine/core';

const clearButtonProps = { 'aria-label': 'Clear' };

export const theme = createTheme({
  primaryColor: 'brand',
  primaryShade: { light: 7, dark: 7 },
  // prettier-ignore
  colors: {
    brand: ['#ecfaf6', '#d3f3ea', '#a7e6d7', '#72d3be', '#45bfa7', '#22a48e', '#148a79', '#0f766e', '#115e59', '#134e4a'],
    gray: ['#f8f8f6', '#f1f1ee', '#e8e8e4', '#deded9', '#cdcdc7', '#a3a39c', '#6c6d68', '#535450', '#383936', '#1f201e'],
    dark: ['#e6e9e8', '#c3c9c7', '#99a19f', '#6b7472', '#343c3b', '#29302f', '#1f2524', '#191e1d', '#121615', '#0d100f'],
  },
  black: '#1b1f1e',
  fontFamily: 'Inter, system-ui, sans-serif',
  fontFamilyMonospace: "ui-monospace, 'SF Mono', Menlo, Consolas, 'Liberation Mono', monospace",
  fontSizes: { md: '0.9375rem' },
  defaultRadius: 7,
  cursorType: 'pointer',
  respectReducedMotion: true,
  headings: {
    fontWeight: '600',
    sizes: {
      h1: { fontSize: '1.375rem', lineHeight: '1.35' },
      h2: { fontSize: '0.9375rem', lineHeight: '1.5' },
    },
  },
  components: {
    Badge: { defaultProps: { variant: 'light', radius: 'sm' } },
    Button: { defaultProps: { fw: 500 } },
    InputError: { defaultProps: { role: 'alert' } },
    InputWrapper: {
      defaultProps: { inputWrapperOrder: ['label', 'input', 'description', 'error'] },
    },
    Modal: {
      defaultProps: { radius: 12, padding: 'lg', overlayProps: { backgroundOpacity: 0.45 } },
    },
    Notification: {
      defaultProps: { withBorder: true, closeButtonProps: { 'aria-label': 'Dismiss' } },
    },
    Select: {
      defaultProps: {
        checkIconPosition: 'right',
        clearButtonProps,
        comboboxProps: { shadow: 'md' },
      },
    },
    Tooltip: { defaultProps: { openDelay: 400, fz: 'xs' } },
  },
});

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--canvas': '#f8f8f6',
    '--surface': '#ffffff',
    '--sunken': '#f4f4f1',
    '--line': '#e6e6e1',
    '--hover': '#00000008',
    '--selection': '#0f766e26',
    '--code-number': '#b45309',
    '--code-property': '#1d4ed8',
    '--mantine-color-red-text': '#c92a2a',
    '--mantine-color-error': '#c92a2a',
    '--mantine-color-placeholder': '#85867f',
  },
  dark: {
    '--canvas': '#121615',
    '--surface': '#191e1d',
    '--sunken': '#141918',
    '--line': '#29302f',
    '--hover': '#ffffff0a',
    '--selection': '#45bfa733',
    '--code-number': '#fbbf24',
    '--code-property': '#93c5fd',
    '--mantine-color-placeholder': '#7d8684',
  },
});
