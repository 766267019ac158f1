import type { ComponentProps } from "react";

import type { Decide } from "../api/runs";
import { Button } from "../ui/Button";

type Props = ComponentProps<typeof Button> & { decide: Decide; onClick: () => unknown };

/** Ignores the second half of a double click, which may land on the button that has come next. */
export function DecisionButton({ decide, disabled, onClick, ...rest }: Props) {
  return (
    <Button
      {...rest}
      disabled={disabled || decide.isPending}
      onClick={(event) => event.detail < 2 && onClick()}
    />
  );
}
