import argparse
import sys

from counting import count


def positive(text):
    value = int(text)
    if value < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return value


def main():
    parser = argparse.ArgumentParser(description="Count the words of standard input.")
    parser.add_argument("--top", type=positive, default=10, help="words to show")
    args = parser.parse_args()
    counts = count(sys.stdin)
    for word, times in counts.most_common(args.top):
        print(f"{times:7} {word}")


if __name__ == "__main__":
    main()
