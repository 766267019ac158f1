import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & {
  tone?: "primary" | "danger" | "quiet";
  shortcut?: string;
};

export function Button({ tone, shortcut, children, className = "", ...rest }: Props) {
  return (
    <button
      type="button"
      className={`button ${tone ?? ""} ${className}`}
      aria-keyshortcuts={shortcut}
      {...rest}
    >
      {children}
      {shortcut && <kbd aria-hidden>{shortcut}</kbd>}
    </button>
  );
}

type IconProps = Props & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, className = "", ...rest }: IconProps) {
  return (
    <Button tone="quiet" className={`icon ${className}`} aria-label={label} title={label} {...rest}>
      <Icon />
    </Button>
  );
}
