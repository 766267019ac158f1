import icon from "../assets/icon.svg";

export function Logo({ size, label = "" }: { size: number; label?: string }) {
  return <img src={icon} alt={label} width={size} height={size} />;
}
