"""Print the values that score the peers on Burgers' equation, to score porepinn too."""

import cases

if __name__ == "__main__":
    print("x,t,u")
    for (s, t), (u,) in zip(*cases.validation("burgers"), strict=True):
        print(f"{2 * s - 1},{t},{u}")
