from pathlib import Path

import pytest

TABLES = {
    "given.csv": "Name,Distance,Class\nA,2.5,Cat\nB,1,Dog\nC,2.5,Dog\nD,4,Cat\nE,0.5,Cat\n",
    "matrix.csv": ",A,B,C,D,Class\nA,0,2,6,9,x\nB,2,0,5,8,x\nC,6,5,0,4,y\nD,9,8,4,0,y\n",
    "gaps.csv": "Name,Age,Pay,Buys\nAnn,25,40,no\nBob,35,,yes\nCy,45,80,yes\nDi,20,20,no\n",
    "sizes.csv": "Shirt,Size,Price,Sold\na,S,5,yes\nb,M,7,yes\nc,L,9,no\nd,L,4,yes\ne,S,9,no\n",
    "words.csv": "Sky,Wind,Play\nsun,low,yes\nrain,high,no\nsun,high,yes\nrain,low,no\n",
    "bits.csv": "a,b,c,Class\n1,0,1,u\n0,0,1,v\n1,1,0,u\n0,1,0,v\n",
    "line.csv": "x,Class\n1,a\n2,a\n4,b\n7,b\n",
}


@pytest.fixture
def homework(usual_environment):
    """Small invented tables, one for each form that homework takes, in the current folder."""
    for name, text in TABLES.items():
        Path(name).write_text(text)
