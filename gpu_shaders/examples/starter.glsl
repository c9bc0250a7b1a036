// Edit this and the viewport follows. Each uniform becomes a control that you can key.
uniform vec3 tint = vec3(1.0, 1.0, 1.0); // color
uniform float swell = 0.0;               // range(-1, 1)

// Returns a vertex's place in clip space.
// In the shape's own coordinates, and yours to change: MyPosition, MyNormal, MyUV, MyVertexColor.
// Also: MyXformMat, MyNormalMat, MyViewMat, MyProjMat, MyColor, and MyTime in seconds.
vec4 MyVert()
{
  MyPosition += MyNormal * swell;
  return MyProjMat * MyViewMat * MyXformMat * vec4(MyPosition, 1.0);
}

// Returns a pixel's linear colour and alpha. It sees all of the above, and:
// MySurface() for the blended layers, MyLayer(0) for one, MyLit(color) for the studio lights,
// and, in view space, MyViewPosition, MyViewNormal and MyEye().
vec4 MyFrag()
{
  return MyLit(MySurface() * MyColor * vec4(tint, 1.0));
}
