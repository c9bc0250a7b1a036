/* One text holds both MyVert and MyFrag, so what only fragments can do must compile here too. */

#define discard
#define dFdx(value) (value)
#define dFdy(value) (value)
#define fwidth(value) (value)
#define MyPixel vec2(0.0)
#define MyIsFront true
