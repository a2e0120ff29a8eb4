from collections.abc import Sequence

from knn_cli.api import learn as api
from knn_cli.cli.command import command
from knn_cli.cli.options import Option
from knn_cli.cli.output import Output


@command(Option("topic", "TOPIC", "Leave it out for the list.", repeats=True))
def learn(output: Output, topic: Sequence[str] = ()) -> None:
    """Terms and misconceptions, each with a command that demonstrates it.

    Examples:
      knn learn
      knn learn lazy learner
      knn learn units
    """
    output.show(api.learn(" ".join(topic)))
